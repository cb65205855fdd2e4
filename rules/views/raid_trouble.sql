-- title = "What each RAID tool's word for the state of an array or a member means"
-- columns_of = ["raid_status"]
-- [columns]
-- trouble = "predicted (to fail), rebuilding or failed; NULL if all is well"
SELECT
    capture_id, source_id, line, 'host' AS component, is_member, name, state,
    CASE
        WHEN state ILIKE 'predictive%' THEN 'predicted'
        WHEN regexp_matches(state, '(?i)recovering|rebuild|^rbld') THEN 'rebuilding'
        WHEN regexp_matches(state, '(?i)fail|degraded|faulted|unavail|suspended|interim|bad|^(dgrd|pdgd|off?li?n)') THEN 'failed'
    END AS trouble
FROM raid_status
