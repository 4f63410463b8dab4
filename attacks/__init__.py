"""Built-in attacks: a schedule says when to strike, a payload says with what."""
