"""The change desk's logic: turns stored evidence into findings and a packet. It never reaches a warehouse."""
