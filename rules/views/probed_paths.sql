-- title = "Whether any network path was probed; none is, unless the operator names one"
-- [columns]
-- none = "No path was probed"
SELECT capture_id, 'host' AS component, count(target) = 0 AS none
FROM capture
LEFT JOIN path_probe USING (capture_id)
GROUP BY capture_id
