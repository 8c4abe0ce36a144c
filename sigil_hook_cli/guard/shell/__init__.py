"""Following shell text: repair, parse, expand, and hand each command to the table."""
