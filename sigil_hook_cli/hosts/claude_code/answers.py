"""How Claude Code is told to stop a call."""

from sigil_hook_cli.hosts.answer_format import pre_tool_use_answers

ANSWERS = pre_tool_use_answers()
