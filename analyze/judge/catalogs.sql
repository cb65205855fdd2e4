-- A kind of log line may have several wordings. Its first row describes it.
DELETE FROM log_pattern WHERE rowid NOT IN (SELECT min(rowid) FROM log_pattern GROUP BY kind);
