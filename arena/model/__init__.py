"""Plain records that the other packages share."""
