-- title = "Each time that another version of the driver began to run"
-- [columns]
-- event_id = "The driver's load"
-- changed_at = "When it was loaded, UTC"
-- version = "The version that was loaded"
-- install_id = "The event of its installation, if that came just before"
WITH
-- What came before each load or installation of a driver?
load_or_install AS (
    SELECT
        capture_id, event_id, kind, boot, first_at, details[-1] AS version,
        lag(if(kind = 'driver_load', details[-1], NULL) IGNORE NULLS) OVER in_time AS loaded_before,
        lag(kind) OVER in_time = 'driver_upgrade' AND lag(details[-1]) OVER in_time = details[-1] AS follows_install,
        lag(event_id) OVER in_time AS previous_id
    FROM event
    WHERE kind IN ('driver_load', 'driver_upgrade') AND first_at IS NOT NULL
    WINDOW in_time AS (PARTITION BY capture_id ORDER BY first_at, event_id)
)
-- A package on disk does nothing until it is loaded.
SELECT capture_id, event_id, first_at AS changed_at, version, if(follows_install, previous_id, NULL) AS install_id
FROM load_or_install
WHERE kind = 'driver_load' AND (version <> loaded_before OR follows_install)
