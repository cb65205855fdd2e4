-- title = "What the registers of Xid 74 and the sub-codes of Xid 144-150 say about each link"
-- [columns]
-- link = "NVLink number, if the line gives one"
-- sign = "The register and bit, or the unit, severity and sub-code"
-- meaning = "What that means; NULL if the catalogs do not know it"
-- blames = "signal, parity, peer, software, harmless or other"
-- needs_reset = "The error is fatal to the link"
-- injected = "It was injected as a test"
-- repeats = "For Xid 74, how many times on one link call for more than a reset"
WITH
-- What did each NVLink Xid print?
xid_detail AS (
    SELECT capture_id, event_id, code, unnest(details) AS detail
    FROM event
    WHERE kind = 'xid' AND (code = 74 OR code BETWEEN 144 AND 150)
),
-- Which value has each register of each link, in an Xid 74?
register_value AS (
    SELECT capture_id, event_id, link, register, try_cast(words[register] AS BIGINT) AS value
    FROM (
        SELECT
            capture_id, event_id,
            try_cast(regexp_extract(one_link, '\d+') AS INTEGER) AS link,
            regexp_extract_all(one_link, '0x\w+') AS words,
            unnest(range(1, len(words) + 1)) AS register
        FROM (SELECT *, unnest(regexp_extract_all(detail, 'link \d+ ?\([^)]*')) AS one_link FROM xid_detail WHERE code = 74)
    )
),
-- Which bits of it are set?
set_bit AS (
    SELECT *, unnest(list_filter(range(32), lambda b: value & (1::BIGINT << b) <> 0)) AS bit FROM register_value
),
-- Which fields has the line of an Xid 144-150?
nvlink5 AS (
    SELECT
        *,
        regexp_extract(detail, '^(\w*?) *(Nonfatal|Fatal)(?: +XC ?\d +i(\d) +Link +(-?\d+)(?: +\((\w+) +(\w+))?)?',
            ['unit', 'severity', 'injected', 'link', 'info', 'status']) AS fields
    FROM xid_detail
    WHERE code <> 74
)
SELECT
    capture_id, event_id, link,
    blames IS DISTINCT FROM 'harmless' AS needs_reset, false AS injected,
    coalesce(blames, 'other') AS blames, repeats, meaning,
    format('register {} bit {}', set_bit.register, bit) AS sign
FROM set_bit
LEFT JOIN (
    SELECT *, unnest(string_split(bits, ' '))::INTEGER AS bit FROM xid_nvlink_bit
) AS known USING (register, bit)
UNION ALL BY NAME
SELECT
    capture_id, event_id, nullif(try_cast(fields.link AS INTEGER), -1) AS link,
    -- Other tools call the whole range fatal. The driver's own word comes first.
    fields.severity = 'Fatal' AND action IS DISTINCT FROM 'none' AS needs_reset,
    fields.injected = '1' AS injected,
    coalesce(blames, 'other') AS blames, meaning,
    concat_ws(' ', nullif(fields.unit, ''), fields.severity, 'sub-code ' || subcode) AS sign
FROM nvlink5
LEFT JOIN xid_nvlink5 AS known
    ON known.code = nvlink5.code AND regexp_full_match(fields.unit, known.unit)
    AND (subcode IS NULL OR subcode = (try_cast(fields.info AS BIGINT) >> 20) & 63)
    AND (known.status IS NULL OR known.status = try_cast(fields.status AS BIGINT))
WHERE fields.severity <> ''
