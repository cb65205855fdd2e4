-- title = "A transfer that the bus lost or refused reaches the driver as a page fault or a DMA error"
-- thresholds.within_s = 10
SELECT effect.draft_id AS effect, cause.draft_id AS cause
FROM draft AS effect
JOIN draft AS cause USING (capture_id, component, state)
JOIN draft_event ON draft_event.draft_id = effect.draft_id
JOIN event ON (event.capture_id, event.event_id) = (effect.capture_id, draft_event.event_id)
JOIN draft_event AS cited ON cited.draft_id = cause.draft_id
JOIN event AS bus ON (bus.capture_id, bus.event_id) = (cause.capture_id, cited.event_id)
WHERE (effect.rule = 'xid/application' AND cause.rule = 'pcie/iommu_fault' AND event.code = 31
        OR effect.rule = 'xid/undecided' AND cause.rule IN ('pcie/aer_uncorrected', 'pcie/aer_fatal') AND event.code = 32)
    AND event.boot = bus.boot AND coalesce(event.first_tick BETWEEN bus.first_tick - $within_s AND bus.last_tick + $within_s, true)
