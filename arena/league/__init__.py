"""From a league file to stored matches: settings, schedule, and shifts on workers."""
