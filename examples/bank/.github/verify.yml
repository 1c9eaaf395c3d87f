contracts:
  - name: bank
    start: [go, run, ./cmd/bank]
    probes:
      - {name: account, get: /accounts/1, expect: {balance_usd: 120}}
      - {name: balance, path: /mcp, tool: get_account, args: {id: 1}, expect: {balance_usd: 120}}
