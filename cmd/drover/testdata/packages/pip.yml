- hosts: localhost
  gather_facts: false
  ignore_errors: true
  environment: {PIP_NO_INDEX: '1', PIP_FIND_LINKS: /srv/wheels, PIP_DISABLE_PIP_VERSION_CHECK: '1'}
  module_defaults:
    pip: {virtualenv: /srv/env, virtualenv_command: python3 -m venv}
  tasks:
    - name: changed - build wheels
      shell: |
        set -e; mkdir -p /srv/wheels; cd /srv
        for version in 1.0 2.0; do
          info=dv_app-$version.dist-info; mkdir $info; : >$info/RECORD
          printf 'Metadata-Version: 2.1\nName: dv-app\nVersion: %s\n' $version >$info/METADATA
          printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' >$info/WHEEL
          python3 -m zipfile -c wheels/dv_app-$version-py3-none-any.whl $info
        done
        echo dv-app==2.0 >requirements.txt
    - {name: changed - constraints, pip: {name: 'dv-app>=1,<2'}}
    - {name: ok - a version, pip: {name: dv-app, version: '1.0'}}
    - {name: ok - a check, pip: {name: DV_app<2}, check_mode: true}
    - {name: changed - requirements, pip: {requirements: requirements.txt, chdir: /srv}}
    - {name: changed - remove, pip: {name: dv-app, state: absent}}
    - {name: failed - no such package, pip: {name: dv-none}}
