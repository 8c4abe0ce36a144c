from sigil_hook_cli.commands.undo.arguments import command

__all__ = ["command"]
