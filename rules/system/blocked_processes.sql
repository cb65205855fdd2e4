-- title = "Many processes cannot be woken or killed"
-- verdict = "inconclusive"
-- severity = "warning"
-- confidence = "possible"
-- applies_to = "host"
-- needs = ["process_list"]
-- thresholds.processes = 5
-- why = """\
--     They wait inside the kernel for something other than ordinary disk I/O: a driver, a lock \
--     or a file server. One listing cannot show for how long."""
-- action = """\
--     List them again in a few minutes. If the same ones remain, read their stacks; only a \
--     reboot may free them."""
-- commands = ["ps -eo pid,stat,wchan:32,comm | awk '$2 ~ /D/'", "sudo cat /proc/PID/stack"]
-- overturned_by = "A second listing shows them gone."
-- references = ["man 1 ps"]
SELECT
    capture_id, 'host' AS component, source_id, line,
    concat(count(*) OVER listing, ' processes are blocked in the kernel', ', such as ' || command, ' in ' || waits_in) AS summary
FROM process_state
-- Some kernel threads rest in state D, and a busy disk puts any reader there.
WHERE state LIKE 'D%' AND coalesce(parent_pid, 0) <> 2 AND command NOT LIKE '[%'
    AND NOT regexp_matches(coalesce(waits_in, ''), '^(folio_|wait_on_|lock_page|io_sched|blk_|rq_qos|balance_dirty|jbd2|submit_bio|iomap_dio)')
WINDOW listing AS (PARTITION BY capture_id, source_id)
QUALIFY count(*) OVER listing >= $processes
