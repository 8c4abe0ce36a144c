"""What programs do. Adding one is a row in a PROGRAMS table, and a test."""
