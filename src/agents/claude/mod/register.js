// Installed by Ask User.
export function register() {}
