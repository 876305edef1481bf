"""What `derive check` prints: `terminal`, `github` and `json_format`, which share `plain` and `causes`."""
