-- A CSV's time in epoch seconds, once the file's order of day and month is settled.
CREATE MACRO scratch.in_order(wall, swapped) AS
    CASE WHEN swapped THEN make_date(year(wall), day(wall), month(wall)) + wall::TIME ELSE wall END;

CREATE MACRO scratch.sheet_epoch(wall, offset_s, swapped, zone, host_offset_s) AS CASE
    WHEN offset_s IS NULL THEN local_epoch(in_order(wall, swapped), zone, host_offset_s)
    ELSE epoch(in_order(wall, swapped)) - offset_s
END;

-- A short name stands for the full one. An IP address has no short form.
CREATE MACRO scratch.node_key(name) AS
    lower(if(regexp_matches(name, '^[\d.]+$'), name, split_part(name, '.', 1)));

CREATE MACRO scratch.hours(seconds) AS round(seconds / 3600, 9);

CREATE MACRO scratch.minute_text(second) AS strftime(as_utc(second, 'stated'), '%Y-%m-%d %H:%M');
