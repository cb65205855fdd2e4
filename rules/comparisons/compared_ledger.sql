-- title = "The first and last ledgers: the gain, the change in unit cost, the GPU-hours freed, and why the work may not be alike"
-- thresholds.like_within = 0.05
-- thresholds.like_mix_within = 0.2
WITH
-- Each capture's ledger, with what is needed to tell whether the work was alike.
step_ledger AS (
    SELECT
        step, ledger.*, models, holders, problems,
        (epoch(until) - epoch(since)) / 3600 AS hours,
        allocated_gpu_hours / nullif(capacity_gpu_hours, 0) AS allocated_share,
        device_hours / nullif(allocated_gpu_hours, 0) AS whole_share
    FROM ledger
    JOIN compared_input USING (capture_id)
    LEFT JOIN (
        SELECT capture_id, string_agg(DISTINCT model, ', ' ORDER BY model) AS models FROM component WHERE kind = 'gpu' GROUP BY ALL
    ) USING (capture_id)
    LEFT JOIN (SELECT capture_id, list(holder) AS holders FROM ledger_holder GROUP BY ALL) USING (capture_id)
    LEFT JOIN (SELECT capture_id, list(text ORDER BY text) AS problems FROM ledger_note WHERE is_problem GROUP BY ALL) USING (capture_id)
    WHERE asked OR accepted IS NOT NULL
),
-- The first and the last, and the changes between them.
pair AS (
    SELECT
        old, new,
        new.accepted - old.accepted AS gain,
        gain / nullif(old.accepted, 0) AS gain_share,
        new.accepted_per_allocated_gpu_hour / nullif(old.accepted_per_allocated_gpu_hour, 0) - 1 AS rate_change,
        new.cost_per_accepted / nullif(old.cost_per_accepted, 0) - 1 AS unit_cost_change,
        old.accepted / nullif(new.accepted_per_allocated_gpu_hour, 0) AS gpu_hours_now_needed,
        old.allocated_gpu_hours - gpu_hours_now_needed AS gpu_hours_freed
    FROM step_ledger AS old, step_ledger AS new
    WHERE old.step = (SELECT min(step) FROM step_ledger) AND new.step = (SELECT max(step) FROM step_ledger) AND old.step < new.step
)
SELECT
    old.step AS from_step, new.step, * EXCLUDE (old, new),
    coalesce(nullif(concat_ws('; ',
        format('{:,} {} accepted', abs(gain), if(gain < 0, 'fewer', 'more')) || coalesce(format(' ({:+.1f}%)', 100 * gain_share), ''),
        format('unit cost {} {:.1f}%', if(unit_cost_change > 0, 'up', 'down'), 100 * abs(unit_cost_change)),
        format('the earlier output would now take {:,.1f} allocated GPU-hours, which {} {:,.1f}',
            gpu_hours_now_needed, if(gpu_hours_freed < 0, 'adds', 'frees'), abs(gpu_hours_freed))
    ), ''), 'No gain can be worked out without completions in both windows') AS summary,
    list_filter([
        if(abs(new.hours - old.hours) > $like_within * old.hours,
            format('The windows last {:.1f} and {:.1f} hours, so compare the rates and not the totals', old.hours, new.hours), NULL),
        if(new.since < old.until AND old.since < new.until, 'The windows overlap, so the same work may count in both', NULL),
        if(new.gpus <> old.gpus, format('The pools have {} and {} GPUs', old.gpus, new.gpus), NULL),
        if(new.models <> old.models, format('The GPUs differ: {}, then {}', old.models, new.models), NULL),
        if(abs(new.allocated_share - old.allocated_share) > $like_within, format(
            'The pool was {:.0f}% allocated, then {:.0f}%, so demand moves the total and the unit cost too',
            100 * old.allocated_share, 100 * new.allocated_share), NULL),
        if(abs(new.whole_share - old.whole_share) > $like_mix_within, 'The mix of whole and shared GPUs differs', NULL),
        if(NOT list_has_any(old.holders, new.holders), 'No job or pod has the same name in both windows, so the work may differ', NULL),
        if(new.completion_basis <> old.completion_basis,
            format('Output is counted from {}, then from {}', old.completion_basis, new.completion_basis), NULL),
        if(new.allocation_basis <> old.allocation_basis,
            format('Allocation is taken from {}, then from {}', old.allocation_basis, new.allocation_basis), NULL),
        if(new.latency_objective_s IS DISTINCT FROM old.latency_objective_s, 'The latency objectives differ', NULL),
        if(new.cost_per_gpu_hour <> old.cost_per_gpu_hour, 'The costs of a GPU-hour differ', NULL)
    ], lambda text: text IS NOT NULL)
        || list_transform(coalesce(old.problems, []), lambda text: format('Capture {}: {}', old.step, rtrim(text, '.')))
        || list_transform(coalesce(new.problems, []), lambda text: format('Capture {}: {}', new.step, rtrim(text, '.'))) AS warnings
FROM pair
