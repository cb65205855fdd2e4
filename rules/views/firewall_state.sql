-- title = "Whether a firewall filters packets addressed to the host, with a row for each piece of evidence"
-- [columns]
-- says = """\
--     filters; open; front_end_off (ufw or firewalld is off); configured (ufw is set to start); hidden (a \
--     chain that the listing does not show); hidden_from_nft (the same for INPUT, which iptables may \
--     show); NULL for a chain that closes no port"""
-- filters = "The answer for the whole host; NULL if unknown"
WITH
-- What each setting, service or file says about incoming packets.
sign AS (
    SELECT
        capture_id, source_id, line, tool,
        CASE
            WHEN name = 'status' THEN if(value = 'active', 'filters', 'front_end_off')
            WHEN name = 'input policy' THEN if(value = 'drop', 'filters', 'open')
            -- These chains serve a cluster network, a VPN or a ban list, and close no port.
            WHEN regexp_matches(value, '^(KUBE-|DOCKER|CILIUM|cali-|FLANNEL|LIBVIRT|f2b-|ts-|ufw6?-)') THEN NULL
            WHEN name = 'input chain drops' THEN 'filters'
            WHEN value = 'INPUT' THEN 'hidden_from_nft'
            ELSE 'hidden'
        END AS says
    FROM host_setting
    WHERE tool IN ('ufw', 'firewalld', 'iptables', 'nftables')
    UNION ALL
    SELECT capture_id, source_id, line, name, 'filters' FROM service_state WHERE name = 'firewalld' AND state = 'active'
    UNION ALL
    SELECT capture_id, source_id, line, 'ufw', if(text ILIKE '%yes%', 'configured', 'front_end_off') FROM file_line
    WHERE path = '/etc/ufw/ufw.conf' AND text LIKE 'ENABLED=%'
    UNION ALL
    SELECT capture_id, source_id, NULL, 'kernel', 'open' FROM source WHERE detail LIKE '%no packet filter is loaded%'
)
SELECT
    capture_id, 'host' AS component, source_id, line, says,
    CASE
        WHEN bool_or(says = 'filters') OVER host THEN true
        WHEN bool_or(says = 'hidden') OVER host THEN NULL
        WHEN bool_or(says = 'hidden_from_nft') OVER host AND NOT bool_or(tool = 'iptables') OVER host THEN NULL
        WHEN bool_or(says = 'open') OVER host THEN false
        WHEN bool_or(says = 'configured') OVER host THEN true
    END AS filters
FROM sign
WINDOW host AS (PARTITION BY capture_id)
