"""The programs that tmcli is measured against."""
