-- title = "The attempts that gave no accepted output, by status"
SELECT capture_id, status, attempts FROM ledger_listed_output WHERE status <> 'accepted'
UNION ALL SELECT capture_id, 'late', late FROM ledger_counted_output WHERE late IS NOT NULL
UNION ALL SELECT capture_id, 'failed', failed FROM ledger_counted_output WHERE failed IS NOT NULL
