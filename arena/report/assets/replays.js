// Finds and loads replays. A page opened from disk may not fetch, so each group is a script that calls
// `receiveGroup`. `CATALOGUE` comes from replays/index.js, and arena/report/replays.py writes both.
"use strict";

const groups = new Map();
const cardsIn = (text) => text.match(/../g);

function receiveGroup(group) {
  const deals = group.deals.map((deal) => ({ ...deal, hands: deal.hands.map(cardsIn), manni: cardsIn(deal.manni) }));
  for (const match of group.matches) {
    match.bots = match.bots.map((bot) => CATALOGUE.bots[bot]);
    match.rounds = match.rounds.map(([asked, taker, plays, winners, scores], number) => {
      const deal = deals[number];
      const held = deal.hands.map((hand, seat) => (seat === taker ? deal.manni : hand));
      return {
        ...deal,
        held,
        taker,
        scores,
        asked: [...asked].map(Number),
        winners: [...winners].map(Number),
        plays: cardsIn(plays).map((card) => ({ card, seat: held.findIndex((hand) => hand.includes(card)) })),
        faults: match.faults.filter((fault) => fault.round === number),
      };
    });
  }
  groups.set(group.id, { ...group, deals });
}

async function loadGroup(id) {
  if (!groups.has(id)) {
    const script = html("script", { src: `replays/${id}.js` });
    await new Promise((done) => document.head.append(Object.assign(script, { onload: done, onerror: done })));
    script.remove();
  }
  return groups.get(id);
}

// Calls `show(group, match, fields)` for the match in the address, now and whenever the address changes.
function followAddress(show) {
  let latest;
  async function follow() {
    const fields = (latest = new URLSearchParams(location.hash.slice(1)));
    const start = (fields.get("match") ?? "").trim().toLowerCase();
    const found = CATALOGUE.matches.filter(([id]) => id.startsWith(start));
    const [id, groupId] = (found.length === 1 || !start ? found[0] : null) ?? [];
    const group = id && (await loadGroup(groupId));
    if (fields !== latest) return;

    byId("loaded").hidden = !group;
    byId("missing").hidden = Boolean(group);
    if (group) show(group, group.matches.find((match) => match.id === id), fields);
    else if (id) byId("reason").textContent = `The replay of match ${id} could not be loaded.`;
    else if (found.length) byId("reason").textContent = `Several matches start with ${start}.`;
    else byId("reason").textContent = `This report has no replay${start && ` of match ${start}`}.`;
  }
  addEventListener("hashchange", follow);
  follow();
}

// A whole number from the address, brought into range.
function numberField(fields, name, lowest, highest) {
  return Math.min(Math.max(parseInt(fields.get(name), 10) || lowest, lowest), highest);
}

const tricksWon = (round, finished = 12) =>
  SEATS.map((seat) => round.winners.slice(0, finished).filter((winner) => winner === seat).length);

// The card of one play, marked with what became of it.
function playedCard(round, ply, isTrickOver) {
  const { card, seat } = round.plays[ply];
  return cardFace(card, {
    led: ply % 3 === 0,
    winner: isTrickOver && round.winners[Math.floor(ply / 3)] === seat,
    faulted: round.faults.some((fault) => fault.ply === ply),
  });
}

// A row for each trick with its cards by seat, as far as `played` cards. Each row links to the viewer.
function trickRows(round, played, linkTo) {
  return round.winners.map((_, trick) => {
    const plies = [0, 1, 2].map((position) => 3 * trick + position);
    const cells = SEATS.map((seat) => {
      const ply = plies.find((each) => round.plays[each].seat === seat);
      return html("td", {}, ply < played && playedCard(round, ply, plies[2] < played));
    });
    const link = html("a", { href: linkTo(plies[2] + 1), "aria-label": `Trick ${trick + 1}` }, `${trick + 1}`);
    return html("tr", {}, html("th", { scope: "row" }, link), cells);
  });
}
