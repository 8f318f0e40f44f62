"""Sound and faulty PCAs, and random problems. They share no code with the product."""
