"""The reader of bash and zsh.

Text becomes `syntax` in `parse`. `interpreter` then follows it as a shell would, with `expand` for
its words and `builtins` for the shell's own commands, and hands every other command to the table
of programs.
"""
