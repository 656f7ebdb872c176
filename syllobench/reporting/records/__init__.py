"""What a report says, computed once. Text, figures and the page only draw it."""
