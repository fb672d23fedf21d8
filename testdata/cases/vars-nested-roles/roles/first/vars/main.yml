shared_var: first
