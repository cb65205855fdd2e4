-- title = """\
--     What each workload held within the window. A claim with no end lasts until it was last seen, or else \
--     to the window's end"""
SELECT claim.* REPLACE (greatest(start_s, open_s) AS start_s, least(coalesce(end_s, seen_s), close_s) AS end_s)
FROM ledger_claim AS claim
JOIN ledger_window USING (capture_id)
WHERE claim.start_s IS NOT NULL AND open_s IS NOT NULL
    AND greatest(claim.start_s, open_s) < least(coalesce(claim.end_s, seen_s), close_s)
