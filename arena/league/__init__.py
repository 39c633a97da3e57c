"""The loop that joins the rest: admit, schedule, play, store."""
