-- title = "A GPU that cannot start or be reached folds under a wrong set-up, or a failed bridge above it"
SELECT effect.draft_id AS effect, cause.draft_id AS cause
FROM draft AS effect
JOIN draft AS cause USING (capture_id)
WHERE effect.rule = 'xid/returns_after_restart' AND cause.state = 'active' AND cause.component IN (effect.component, 'host')
    AND cause.rule IN (
        'driver/gpu_held', 'driver/gpu_unsupported', 'driver/firmware_missing', 'driver/not_loaded', 'pcie/bar_unassigned')
    -- A start that fails at every boot is no sign of hardware while the set-up is wrong.
    AND NOT EXISTS (
        FROM draft_event AS own JOIN event USING (capture_id, event_id)
        WHERE own.draft_id = effect.draft_id AND kind <> 'init_failed')
UNION ALL
SELECT effect.draft_id, cause.draft_id
FROM draft AS effect
JOIN pci_ancestor USING (capture_id, component)
JOIN draft AS cause ON (cause.capture_id, cause.component) = (effect.capture_id, 'pci/' || ancestor)
WHERE effect.rule = 'driver/gpu_unreachable' AND cause.state = 'active'
    AND cause.rule IN ('pcie/device_unreachable', 'pcie/aer_fatal', 'pcie/link_down')
