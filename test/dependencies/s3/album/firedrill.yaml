version: 1
service:
  setup: node setup.js
  start: node server.js
  env:
    S3_ENDPOINT: ${{ files.url }}
    S3_BUCKET: ${{ files.bucket }}
    AWS_REGION: ${{ files.region }}
    AWS_ACCESS_KEY_ID: ${{ files.user }}
    AWS_SECRET_ACCESS_KEY: ${{ files.password }}
  ready: /ready
  requestTimeout: 3s
  detectWithin: 1s
dependencies:
  files: { type: s3 }
