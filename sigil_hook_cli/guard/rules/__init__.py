"""From effects to the rules that they break. Each family is a module, and a row in `families`."""
