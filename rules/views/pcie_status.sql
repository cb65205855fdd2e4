-- title = "The AER status bits that lspci shows at either end of each GPU's link, with a row for each register and bit"
-- thresholds.many_gpus = 4
-- [columns]
-- component = "The GPU, or `pci/ADDRESS` for lspci's lines with no device line"
-- bits = "All the bits that are set in the register"
-- name = "One of them; NULL if none is worth a mention"
-- meaning = "What that bit means"
-- links = "The host's links whose registers were read"
-- significant = "The bit is not one that link training sets, nor set on every one of many links"
WITH
-- Which functions are at the ends of each GPU's link?
link_end AS (
    SELECT gpu.capture_id, gpu.component, own.source_id, own.lines, own.corrected_bits, own.uncorrected_bits
    FROM pci_function AS gpu
    JOIN pci_function AS own ON own.capture_id = gpu.capture_id AND own.address IN (gpu.address, gpu.parent)
    WHERE gpu.is_gpu
    UNION ALL BY NAME
    SELECT capture_id, 'pci/' || coalesce(address, '(unnamed)') AS component, source_id, lines, corrected_bits, uncorrected_bits
    FROM pci_device
    ANTI JOIN (FROM pci_function WHERE is_gpu OR name IS NOT NULL) USING (capture_id, address)
    WHERE name IS NULL
),
-- Which status registers has each?
register AS (
    SELECT
        capture_id, component, source_id,
        unnest([corrected_bits, uncorrected_bits]) AS bits,
        unnest([lines['corrected_bits'], lines['uncorrected_bits']]) AS line
    FROM link_end
),
-- Which of their bits are worth a mention?
set_bit AS (
    SELECT register.*, name, meaning, routine
    FROM register
    LEFT JOIN aer_bit ON list_contains(bits, name) AND (NOT routine OR name = 'RxErr')
    WHERE bits IS NOT NULL
),
-- Is the same bit set on every link?
across_links AS (
    SELECT
        *,
        count(DISTINCT component) OVER (PARTITION BY capture_id) AS links,
        count(DISTINCT component) OVER (PARTITION BY capture_id, name) = links AND links >= $many_gpus AS everywhere
    FROM set_bit
)
SELECT * EXCLUDE (routine, everywhere), name IS NOT NULL AND NOT routine AND NOT everywhere AS significant
FROM across_links
