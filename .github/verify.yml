# yaml-language-server: $schema=../schemas/policy.json
version: 1
discover: false
ignore: ["examples/**"]
tests:
  # These drive built binaries for minutes, and the guards have quicker tests through their seams.
  skip:
    - '/cmd/(action|verify)\.'
    - '/cmd/app\.Test([^A]|A[^P]|AP[^u])' # all but TestAPullRequest..., which reaches the owner check from the App's queue
    - '/internal/(criteria|eval|lab|render/\w+|repair)\.'
    - '/(mutation|wiring)/\w+\.'
rules: {criterion-untraced: warn}

guards:
  # Only GitHub can deliver a webhook.
  - {guard: web.checkSignature, seam: web.Server.webhook}
  # Only an owner can decide.
  - {guard: review.session.checkOwner, seam: review.Flow.Begin}
  # The client cannot merge, push or approve.
  - {guard: github.listedTransport.checkRoute, seam: github.listedTransport.RoundTrip}
  # Only an admin can release a tool from quarantine.
  - {guard: proxy.Proxy.isAdmin, seam: proxy.Proxy.refresh}
  # Every patch and command of an agent passes the whole gate chain.
  - {guard: gate.Chain.checkForbidden, seam: &dispatch gate.Chain.Dispatch}
  - {guard: gate.Chain.checkProtected, seam: *dispatch}
  - {guard: gate.Chain.checkScope, seam: *dispatch}
  - {guard: gate.checkTestsKept, seam: *dispatch}
  - {guard: gate.Chain.checkPanel, seam: *dispatch}
  - {guard: gate.Chain.checkHold, seam: *dispatch}
  - {guard: gate.Chain.checkRepetition, seam: *dispatch}
  - {guard: gate.Chain.checkTestsHold, seam: *dispatch}
