# Seshat Web draft of products, revision 3, digest 0b1f9dffd3bf253a5bb5a090278e18ad62b4420d44f39bd3dded1f928bad6920
name: "Build products"
entity_id: "jt6mD_sW_WBvUxfjO3N-u"
schedule: "0 0 3 * * ? *"
job_tags:
  - entity_id: "NtZGuLp_TSfpcOqzFK5Kk"
    position: 0
    tag_id: "3v_fgZbzHr2kyVuXDQRZ1"
    "serdes/meta":
      - id: "NtZGuLp_TSfpcOqzFK5Kk"
        model: "TransformJobTransformTag"
"serdes/meta":
  - id: "jt6mD_sW_WBvUxfjO3N-u"
    label: "build_products"
    model: "TransformJob"
