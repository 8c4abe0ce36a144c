"""Perl, Ruby and PHP, of which only the literal calls are followed."""
