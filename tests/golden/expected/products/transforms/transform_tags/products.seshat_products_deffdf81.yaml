# Seshat Web draft of products, revision 3, digest 0b1f9dffd3bf253a5bb5a090278e18ad62b4420d44f39bd3dded1f928bad6920
name: "seshat-products"
entity_id: "3v_fgZbzHr2kyVuXDQRZ1"
"serdes/meta":
  - id: "3v_fgZbzHr2kyVuXDQRZ1"
    label: "seshat_products"
    model: "TransformTag"
