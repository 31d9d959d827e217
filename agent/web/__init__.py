"""The browser product: the chat, the workspace beside it, and the server that holds them."""

from agent.web.launch import serve

__all__ = ["serve"]
