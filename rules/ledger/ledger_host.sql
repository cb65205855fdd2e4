-- title = """\
--     The hosts whose GPUs a capture's records may mean: its own, and the others in the same input. \
--     A GPU that the site expects and the host has lost still counts"""
WITH
-- Each host's node name and GPU count.
host AS (
    SELECT
        capture_id, input_id,
        node_key(coalesce(
            capture.host, (SELECT min(node) FROM cluster_node WHERE capture_id = capture.capture_id AND is_host))) AS name,
        greatest(
            (SELECT nullif(greatest(count(*) FILTER (in_inventory), count(DISTINCT gpu_index)), 0) FROM component
             WHERE capture_id = capture.capture_id AND kind = 'gpu' AND NOT departed),
            (SELECT greatest(sum(quantity) FILTER (model IS NOT NULL), max(quantity)) FROM expected_part
             WHERE capture_id = capture.capture_id AND kind = 'gpu')) AS gpus
    FROM capture
    JOIN capture_origin USING (capture_id)
)
SELECT
    own.capture_id, host.capture_id AS host_id, host_id = own.capture_id AS is_own, name IS NOT NULL AS is_named,
    coalesce(name, if(is_own, 'this host', 'host ' || host_id)) AS node, gpus
FROM (FROM ledger_terms JOIN capture_origin USING (capture_id)) AS own
JOIN host ON host.input_id = own.input_id
