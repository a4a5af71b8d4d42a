/* Sending what a signing box has signed. */
#pragma once

void send_open(void);
