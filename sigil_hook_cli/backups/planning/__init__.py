"""From effects to the files that they would destroy."""
