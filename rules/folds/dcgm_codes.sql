-- title = "DCGM's account of a fault folds under the finding that has the fault's own evidence"
WITH
-- For a pattern of DCGM's error codes, which rules see the same fault first-hand?
known_by (symbols, cause_rules) AS (
    VALUES
        ('PCI.*(REPLAY|WIDTH|GENERATION)|LOW_BANDWIDTH|HIGH_LATENCY',
            'pcie/aer_fatal pcie/link_narrow_at_rest pcie/link_narrow_under_load pcie/link_slow_under_load pcie/replay_rate'),
        ('THERMAL|TEMP_|CLOCKS_EVENT|TARGET_POWER|STRESS_LEVEL|GFLOPS',
            'clocks/hardware_slowdown clocks/overheating clocks/power_brake'),
        ('ENFORCED_POWER|TARGET_POWER',
            'clocks/power_limit_lowered clocks/power_limit_uneven'),
        ('NVLINK|NVSWITCH|SXID',
            'nvlink/errors_rising nvlink/links_down xid/nvlink_failed xid/nvlink_keeps_failing xid/nvswitch_fatal'),
        ('CUDA_|API_FAIL|FABRIC',
            'job/system_not_ready nvlink/fabric_manager_down nvlink/fabric_manager_version nvlink/fabric_not_ready'),
        ('XID_ERROR|FALLEN_OFF|GPU_RECOVERY|CONTAINED',
            'xid/*'),
        ('GPU_RECOVERY',
            'driver/reset_requested'),
        ('INFOROM',
            'memory/inforom_corrupt'),
        ('SBE',
            'memory/correctable_storm memory/corrected_errors')
),
-- Which error codes does each DCGM finding cite?
dcgm AS (
    SELECT draft_id, capture_id, component, verdict, list(DISTINCT coalesce(symbol, '')) AS codes
    FROM draft
    JOIN hit USING (capture_id, rule, component, key)
    JOIN (SELECT capture_id, source_id, line, symbol FROM dcgm_outcome WHERE class IS NOT NULL) USING (capture_id, source_id, line)
    WHERE rule LIKE 'dcgm/%'
    GROUP BY ALL
)
SELECT dcgm.draft_id AS effect, cause.draft_id AS cause
FROM dcgm
JOIN draft AS cause ON cause.capture_id = dcgm.capture_id AND cause.component IN (dcgm.component, 'host')
JOIN known_by ON is_listed(cause.rule, cause_rules)
-- Every code in the finding must be explained, and by something no milder.
WHERE cause.state = 'active' AND len(list_filter(codes, lambda symbol: NOT regexp_matches(symbol, symbols))) = 0
    AND (cause.verdict IN ('replace', 'repair', dcgm.verdict) OR dcgm.verdict IN ('inconclusive', 'watch'))
    AND NOT (cause.verdict IN ('watch', 'benign') AND dcgm.verdict = 'inconclusive')
