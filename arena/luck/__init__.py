"""How much of a result the cards gave. Pure, and worked out from the records alone."""
