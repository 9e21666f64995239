version: 2
updates:
  - package-ecosystem: npm
    directory: /
    schedule: { interval: monthly }
    groups:
      compatible: { update-types: [minor, patch] }
    # Their next majors need Node 22; see CONTRIBUTING.md.
    ignore:
      - { dependency-name: commander, update-types: ["version-update:semver-major"] }
      - { dependency-name: fast-check, update-types: ["version-update:semver-major"] }
      - { dependency-name: hono, update-types: ["version-update:semver-major"] }
      - { dependency-name: vitest, update-types: ["version-update:semver-major"] }
      - { dependency-name: "@types/node", update-types: ["version-update:semver-major"] }
  - package-ecosystem: github-actions
    directory: /
    schedule: { interval: monthly }
