from agent.cli import app

app(prog_name="confidence")
