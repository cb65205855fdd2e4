-- title = "What DCGM's diagnostic did not test: level 1 puts no load on memory or links, and level 2 none on the cores"
-- [columns]
-- passed = "No test failed, but for advice and false alarms"
-- gap = "A sentence that says what was not tested, and which tests were skipped"
WITH
-- Which areas did the diagnostic test, and which tests did it skip?
tested AS (
    SELECT
        capture_id,
        coalesce(bool_or(ran AND regexp_matches(test, '(?i)^(gpu )?memory$|memtest')), false) AS memory,
        coalesce(bool_or(ran AND regexp_matches(test, '(?i)pcie|nvbandwidth')), false) AS links,
        coalesce(bool_or(ran AND regexp_matches(test, '(?i)^diagnostic|stress|targeted.power|pulse|eud')), false) AS load,
        list_sort(list(DISTINCT test) FILTER (status IN ('skip', 'not run'))) AS skipped,
        bool_and(status <> 'fail' OR class IN ('advice', 'false_alarm')) AS passed,
        arg_min({'source_id': source_id, 'line': line}, (status <> 'skip', source_id, line)) AS cited
    FROM dcgm_outcome
    WHERE origin = 'diag' AND test IS NOT NULL
    GROUP BY capture_id
    HAVING count(ran) > 0
)
SELECT
    capture_id, passed, cited.source_id, cited.line,
    concat_ws('; ',
        'DCGM did not test ' || nullif(regexp_replace(concat_ws(', ',
            if(memory, NULL, 'memory'), if(links, NULL, 'PCIe, NVLink'), if(load, NULL, 'the GPUs under load')), ', ([^,]*)$', ' or \1'), ''),
        if(memory AND links AND load, 'DCGM', 'it') || ' skipped ' || array_to_string(skipped, ', ')) AS gap
FROM tested
WHERE gap <> ''
