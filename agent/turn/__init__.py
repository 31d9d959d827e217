"""One turn of a conversation, as one run of a LangGraph state machine."""
