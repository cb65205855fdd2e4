-- title = "Each known port counter: its last value, and its rise if it was sampled"
-- columns_of = ["port_counter_kind"]
-- [columns]
-- line = "The line of its last reading"
-- first_line = "The line of its first"
-- port = "An interface or RDMA port, or `tcp` for the host's TCP counters"
-- total = "Its last value"
-- window_s = "Time from its first reading to its last; NULL if it was read once"
-- rise = "How much it rose in that time"
-- per_hour = "That rise as an hourly rate"
-- packets = "The port's highest packet count"
WITH
-- The TCP lines of /proc/net/snmp, each beside its headings.
snmp AS (
    SELECT capture_id, source_id, line, sampled_at, string_split(text, ' ') AS cells,
        lag(string_split(text, ' ')) OVER (PARTITION BY capture_id, source_id ORDER BY line) AS headings
    FROM file_line
    WHERE path = '/proc/net/snmp' AND text LIKE 'Tcp: %'
),
-- Every reading of a counter, from tools, sysfs and those lines.
reading AS (
    SELECT * FROM net_counter
    UNION ALL BY NAME
    SELECT
        capture_id, source_id, line, sampled_at, try_cast(text AS DOUBLE) AS value,
        concat(split_part(path, '/', 5), ':' || nullif(nullif(regexp_extract(path, '/ports/(\d+)/', 1), '1'), '')) AS port,
        replace(regexp_extract(path, '[^/]+$'), '_', '') AS counter
    FROM file_line
    WHERE regexp_matches(path, '^/sys/class/(infiniband|net)/.*/(counters|statistics)/')
    UNION ALL BY NAME
    SELECT
        capture_id, source_id, line, sampled_at, 'tcp' AS port, unnest(['tcpoutsegs', 'tcpretranssegs']) AS counter,
        try_cast(cells[list_position(headings, unnest(['OutSegs', 'RetransSegs']))] AS DOUBLE) AS value
    FROM snmp
),
-- Each known counter's last value, and its rise since the first.
per_counter AS (
    SELECT
        capture_id, source_id, port, counter, class, title, most_per_hour, ceiling,
        min(reading.line) AS first_line, max(reading.line) AS line, arg_max(value, reading.line) AS total,
        nullif(epoch(max(sampled_at)) - epoch(min(sampled_at)), 0) AS window_s,
        CASE WHEN window_s > 0 THEN greatest(total - arg_min(value, reading.line), 0) END AS rise
    FROM reading
    JOIN port_counter_kind USING (counter)
    WHERE value IS NOT NULL AND port <> 'lo'
    GROUP BY capture_id, source_id, port, counter, class, title, most_per_hour, ceiling
)
SELECT
    *, 'host' AS component, 3600 * rise / window_s AS per_hour,
    max(if(class = 'packets', total, NULL)) OVER (PARTITION BY capture_id, port) AS packets
FROM per_counter
