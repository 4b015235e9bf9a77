# Seshat Web draft of feed, revision 3, digest 9441562ebfa1e97366d2d0f28ec7494452fc308b7f3d4fa1146e14521adbeb51
sources:
  - name: "bronze"
    schema: "bronze"
    tables:
      - name: "landed"
        identifier: "feed"
        description: "sample, as it landed."
