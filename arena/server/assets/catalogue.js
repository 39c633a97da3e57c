// Finds matches by asking the server. It takes the place of the report's file of this name.
"use strict";

const MOST_LISTED = 2000;

async function askServer(path, fields) {
  const response = await fetch(`${path}?${new URLSearchParams(fields)}`);
  if (!response.ok) throw new Error(response.status);
  return response.json();
}

const locateMatches = (start) => askServer("replays/find", { start: start.slice(0, 100) });

async function searchMatches({ bot, fault, order, count }) {
  const fields = { bot: bot?.name ?? "", fault, order, count: Math.min(count, MOST_LISTED) };
  const { matches, total } = await askServer("api/v1/matches", fields);
  return { matches, total, listed: total };
}
