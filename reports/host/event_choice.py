"""Which events a page shows, when not all fit."""

from ..case_reader import CaseReader, Record

# Each finding's first event; then the earliest and latest events, those that findings cite first.
CANDIDATES = """
WITH placed AS (
    SELECT event_id, rank, row_number() OVER (ORDER BY boot, first_tick, event_id) AS place
    FROM (FROM event WHERE capture_id = $capture)
    LEFT JOIN (
        SELECT event_id, min(rank) AS rank
        FROM finding_event JOIN finding USING (capture_id, finding_id)
        WHERE capture_id = $capture GROUP BY ALL
    ) USING (event_id)
), wanted AS (
    (SELECT min(place) AS place FROM placed WHERE rank > 0 GROUP BY rank ORDER BY rank LIMIT {most})
    UNION
    (SELECT place FROM placed ORDER BY rank IS NULL, least(place, {end} - place), place
        LIMIT {most})
)
SELECT event.*, label, finding_id, rank, least(place, {end} - place) AS from_end
FROM wanted
JOIN placed USING (place)
JOIN (FROM event WHERE capture_id = $capture) AS event USING (event_id)
JOIN component USING (capture_id, component)
LEFT JOIN (SELECT capture_id, rank, finding_id FROM finding) USING (capture_id, rank)
ORDER BY place
"""


class EventChoice:
    def __init__(self, case: CaseReader, most: int) -> None:
        self._events = case.rows(CANDIDATES.format(most=most, end=case.event_count + 1))

    def chosen(self, most: int) -> list[Record]:
        """In time order. Each finding's first event is kept before the earliest and latest."""
        events = self._events
        firsts = {e["rank"]: e["event_id"] for e in reversed(events) if e["rank"]}
        leading = {firsts[rank] for rank in sorted(firsts)[: most // 2]}

        def urgency(place: int) -> tuple[bool, bool, int]:
            event = events[place]
            return event["event_id"] not in leading, not event["rank"], event["from_end"]

        return [events[place] for place in sorted(sorted(range(len(events)), key=urgency)[:most])]
