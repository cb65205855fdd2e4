-- title = "DCGM's pass covers less than it seems"
-- verdict = "inconclusive"
-- severity = "info"
-- confidence = "confirmed"
-- applies_to = "host"
-- needs = ["dcgm_diag"]
-- advice = true
-- why = """\
--     Level 1 checks only software and flags. Level 2 adds memory and links, level 3 load, and \
--     level 4 longer tests. A skipped test proves nothing."""
-- action = "If you suspect the hardware, drain the node and run level 3."
-- commands = ["sudo dcgmi diag -r 3 -j"]
-- overturned_by = "Another run covered the rest."
-- references = ["NVIDIA/DCGM: nvvs/src/NvidiaValidationSuite.cpp"]
SELECT capture_id, 'host' AS component, gap AS summary, source_id, line
FROM dcgm_untested
-- Only for a run that the operator supplied: the collector's own quick check claims no more than it is.
SEMI JOIN (FROM source WHERE outcome IS NULL) USING (capture_id, source_id)
WHERE passed
