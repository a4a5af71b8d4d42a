/* Asking for a payment, and seeing what became of it. */
#pragma once

/* The form for a new request. */
void request_form_open(void);

/* The list of those that were made. */
void requests_open(void);
