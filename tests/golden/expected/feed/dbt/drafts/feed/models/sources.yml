# Seshat Web draft of feed, revision 3, digest 617947a8ffd6c9aef23662301a8e4672b718a9528d3b206c35dfcbf682606692
sources:
  - name: "bronze"
    schema: "bronze"
    tables:
      - name: "landed"
        identifier: "feed"
        description: "sample, as it landed."
