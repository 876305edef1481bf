"""The pages, sheets and archives that are made from a register of marks. Nothing here decides a mark."""
