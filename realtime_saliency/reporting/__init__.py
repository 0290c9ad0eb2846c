"""`report`: how much attention each region gets, as numbers and as one page."""
